"""Files of edges: networks, cost graphs and transition matrices."""
