"""Users' own lists of references: reading them, and writing them again with each work once.

A record keeps its fields as its file spelled them. A `FileFormat` says what they mean, which is all that
matching needs, so whatever it does not understand still reaches the output.
"""
