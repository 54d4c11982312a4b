from prometheus_client.parser import text_string_to_metric_families


def samples(text):
    """A scrape, as {"name:label": value}."""
    families = text_string_to_metric_families(text)
    return {
        ":".join([row.name, *row.labels.values()]): row.value
        for family in families
        for row in family.samples
    }
