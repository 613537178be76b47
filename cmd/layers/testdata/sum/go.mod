module sum

go 1.22
