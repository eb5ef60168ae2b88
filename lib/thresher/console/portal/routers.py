"""All of the portal's routes."""

from thresher.console.portal import articles, companies, feeds, files, search

PORTAL_ROUTERS = [module.router for module in (articles, companies, search, feeds, files)]
