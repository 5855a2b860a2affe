"""A hub-local plan, with values learned by evolution strategies."""
