"""Numbers in, decisions out. Nothing here simulates, or knows where its numbers came from."""
