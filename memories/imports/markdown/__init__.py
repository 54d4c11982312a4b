"""From Markdown to a tree, to headings and pieces of text, to passages."""
