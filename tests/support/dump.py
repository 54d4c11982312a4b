from django.db import connection


def everything():
    """Every row of every table, as text."""
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT stored::text FROM {connection.ops.quote_name(table)} stored")
            rows += [text for [text] in cursor.fetchall()]
    return "\n".join(rows)
