"""Beyond a search's top ten: works by identifier, the citation graph, and every match of a query."""
