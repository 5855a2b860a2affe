"""A report's figures. Each function returns a figure, for `style.render` to call and save."""
