# finding: none
precision("f32")
x = input(randn([50]) + 3000)
spread = mean((x - mean(x)) ** 2)
loss = (spread - 5) ** 2
