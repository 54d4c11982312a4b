"""`__among`: as `__in`, for thousands of UUIDs."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import models

from memories.models import rows


class Among(models.Lookup):
    """Sends them as one array. As a parameter each, they take longer to write than to look up."""

    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        if not self.rhs:
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s::uuid[])", (*parameters, rows.array(self.rhs))


models.UUIDField.register_lookup(Among)
models.ForeignKey.register_lookup(Among)
