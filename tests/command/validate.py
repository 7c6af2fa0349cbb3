"""validate.py SCHEMA FILE: exits 0 if FILE is valid, and the schema describes every key in it."""

import json
import sys
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator


def closed(schema: dict[str, Any]) -> dict[str, Any]:
    """Readers of results ignore unknown keys, but none that clgate writes may be missing from the schema."""
    return {"additionalProperties": False, **schema} if "properties" in schema else schema


def main(schema_file: str, file: str) -> int:
    schema = json.loads(Path(schema_file).read_text(encoding="utf-8"), object_hook=closed)
    Draft202012Validator.check_schema(schema)
    errors = list(Draft202012Validator(schema).iter_errors(json.loads(Path(file).read_text(encoding="utf-8"))))
    for error in errors:
        print(f"{file}: {error.json_path}: {error.message}")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
