"""What every route and page shares: who may pass, errors, forms and the base templates."""
