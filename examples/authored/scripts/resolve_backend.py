def config(**context):
    """Keeps each environment's states in a directory of its own."""
    return {"type": "local", "path": ".states/" + context["inputs"]["environment"]}
