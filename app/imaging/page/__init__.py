"""Page analysis: telling a page from a photo, and finding its paper, ink and pictures."""
