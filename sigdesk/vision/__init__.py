"""From a page to boxes, and from a crop to a cleaned crop, features, a score and a band."""
