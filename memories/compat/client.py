from memories.extraction.calling.failures import MAX_WAIT_SECONDS

__all__ = ["MAX_WAIT_SECONDS"]
