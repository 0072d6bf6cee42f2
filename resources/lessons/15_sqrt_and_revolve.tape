# Ten steps, room for three: where should the checkpoints go?
# The strategies are by Griewank and Walther (2000), and Chen, Xu, Zhang and Guestrin (2016).
x = input(linspace(0.1, 1.0, 8))
h1 = sin(x)
h2 = sin(h1)
h3 = sin(h2)
h4 = sin(h3)
h5 = sin(h4)
h6 = sin(h5)
h7 = sin(h6)
h8 = sin(h7)
h9 = sin(h8)
h10 = sin(h9)
loss = sum(h10)
output(loss)

#: title √n and Revolve
#: strategy revolve
#: slots 3
#: panels checkpointing schedule
#: note start: Each sine's backward step needs the value that went into it. Storing them all takes ten
#:   slots. With fewer, we keep some checkpoints, and run forward again from the nearest.
#: note forward h5: The strategy sqrt would cut the chain into about √n equal pieces. Revolve makes the
#:   early pieces longer, since slots come free as the walk goes back.
#: ask stored: There are three slots, and x takes one. The last sine's input is still at hand too. Which
#:   values does Revolve hold now? A guess is fine.
#: note seed: Follow the staircase in the schedule: each climb is a replay from a checkpoint.
#: note end: With three slots it takes 6 recomputes. Can you do with fewer, at no higher peak? In
#:   Checkpointing, press "Start from this plan", click a value, and Keep or Drop it. Then try
#:   other numbers of slots.
