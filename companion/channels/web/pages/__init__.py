"""One module for each area of the site. Each offers its `routes`."""
