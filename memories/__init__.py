"""The domain: what is remembered, and how it is recalled, retained, curated and forgotten."""

import sys

from memories import aliases

sys.meta_path.append(aliases.Importer())
