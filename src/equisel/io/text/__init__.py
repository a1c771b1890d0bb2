"""Numbers and names, as any kind of file spells them."""
