"""What runs jobs: the engine joined to a clock, a store and handlers. It makes no scheduling decisions."""
