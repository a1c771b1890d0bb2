"""Questions that people ask, answered from the layers below."""
