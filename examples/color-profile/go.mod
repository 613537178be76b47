module colorprofile

go 1.22
