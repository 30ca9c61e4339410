"""Games that play through a Sparring server: a duel in the browser, and Doom."""
