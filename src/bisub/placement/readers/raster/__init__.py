"""The steps that every format made of pixels shares: decoding, scale, and finding the floor."""
