package query

import "unicode/utf8"

// AppendElement appends <name>text</name>, with the text escaped.
func AppendElement(buf []byte, name, text string) []byte {
	// Not appendAll: this runs for each instance of a listing.
	buf = appendText(append(append(append(buf, '<'), name...), '>'), text)
	return append(append(append(buf, "</"...), name...), '>')
}

func appendAll(buf []byte, parts ...string) []byte {
	for _, part := range parts {
		buf = append(buf, part...)
	}
	return buf
}

// plainByte marks the bytes that stand for themselves in XML text.
var plainByte = func() (plain [256]bool) {
	for c := byte(' '); c < utf8.RuneSelf; c++ {
		plain[c] = c != '<' && c != '>' && c != '&'
	}
	plain['\t'], plain['\n'] = true, true
	return plain
}()

// appendText escapes s. Requests cannot bring in a character that XML forbids, but seeded and loaded groups can: it
// becomes U+FFFD, so that the reply still parses.
func appendText(buf []byte, s string) []byte {
	for {
		n := 0
		for n < len(s) && plainByte[s[n]] {
			n++
		}
		buf, s = append(buf, s[:n]...), s[n:]
		if s == "" {
			return buf
		}
		r, size := utf8.DecodeRuneInString(s)
		switch r {
		case '<':
			buf = append(buf, "&lt;"...)
		case '>':
			buf = append(buf, "&gt;"...)
		case '&':
			buf = append(buf, "&amp;"...)
		case '\r': // a parser turns a bare one into a line feed
			buf = append(buf, "&#xD;"...)
		default:
			buf = utf8.AppendRune(buf, wireRune(r))
		}
		s = s[size:]
	}
}
