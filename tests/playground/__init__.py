"""A package, so that its tests can share one browser and stop it before the others run."""
