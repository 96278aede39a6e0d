"""Imported first: on an old protobuf, the generated code would fail with no word of why."""

from google.protobuf import __version__ as version

if [int(part) for part in version.split(".")[:2]] < [3, 20]:
    raise ImportError(
        f"seajam's Python client cannot use protobuf {version}. It works with that of Debian 12, "
        "Ubuntu 24.04 and later releases, or after `pip install 'protobuf>=4.21'`."
    )
