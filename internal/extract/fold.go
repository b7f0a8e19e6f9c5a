package extract

func fold(text *Text) *Text { return text }
