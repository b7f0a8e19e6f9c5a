package extract

func (x *extractor) pdf(string, []byte) bool { return false }
