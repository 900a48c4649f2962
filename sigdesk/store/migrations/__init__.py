"""What each format added to the one before. A released one is never edited: add the next."""
