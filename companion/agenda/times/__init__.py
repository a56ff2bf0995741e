"""Times as people type them, and the arithmetic of their repetition.

`reading` is the way in. A text is glossed (`tokens`, from `words/`), its phrases are found (`grammar`) and
told from the errand's (`sentence`, `doubts`), and what they say (`parts`) is resolved (`once`, `repeating`,
`moving`) into a `When`.
"""
