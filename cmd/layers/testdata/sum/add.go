package sum

func Add(a, b int) int { return a - b }

func One() int { return 1 }
