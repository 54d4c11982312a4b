"""Three people do anything that the pages and the API offer, in any order.

statements.py   the few things that they say
model.py        what they meant, by the manual; it imports nothing of the product
acts/           each act: what is sent over HTTP, and what it means in the model
scene.py        what an act has at hand: the people, a scripted LLM and the clock
invariants.py   what must hold between the model and the product after every step
machine.py      the Hypothesis state machine that chooses the steps
"""
