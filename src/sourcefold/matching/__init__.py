"""Decides which hits are one work: by identifiers, then bibliographic evidence, then near-duplicate text."""
