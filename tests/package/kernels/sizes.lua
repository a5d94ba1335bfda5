return { block = 16 }
