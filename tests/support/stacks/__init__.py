"""Sites on other stacks than the demo's: another database, PHP, WordPress, cache or adapter."""
