"""Care: what holds whatever the model, the persona or a role-play says."""
