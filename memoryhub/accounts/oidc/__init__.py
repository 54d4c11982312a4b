"""Sign-in with OpenID Connect: see docs/sign-in.md."""
