"""A chain at one temperature: laws and times, right in every digit."""
