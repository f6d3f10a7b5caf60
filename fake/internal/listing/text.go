package listing

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// toUTF8 returns a file's text as UTF-8 without a byte order mark. It refuses what it would have to guess at: package
// json would silently turn the bytes of a legacy code page into other names and tags.
func toUTF8(data []byte) ([]byte, error) {
	var err error
	// JSON starts with an ASCII character, so without a mark the place of the zero byte gives the byte order away.
	switch head := string(data[:min(len(data), 4)]); {
	case len(head) == 4 && (head[:2] == "\x00\x00" || head[2:] == "\x00\x00"):
		err = errors.New("the file is UTF-32 or is not text; save it as UTF-8")
	case len(head) >= 2 && (head[:2] == "\xff\xfe" || head[1] == 0):
		data, err = fromUTF16(data, binary.LittleEndian)
	case len(head) >= 2 && (head[:2] == "\xfe\xff" || head[0] == 0):
		data, err = fromUTF16(data, binary.BigEndian)
	}
	if err != nil {
		return nil, err
	}
	data = bytes.TrimLeft(data, "\ufeff")
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			return nil, fmt.Errorf("%s: byte %#x is not UTF-8; save the file as UTF-8", position(data, i), data[i])
		}
		i += size
	}
	return data, nil
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, errors.New("the file is UTF-16, but ends in the middle of a character")
	}
	text := make([]byte, 0, len(data)/2)
	for ; len(data) > 0; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			var low rune
			if len(data) >= 4 {
				data = data[2:]
				low = rune(order.Uint16(data))
			}
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return nil, fmt.Errorf("%s: half of a UTF-16 character is missing", position(text, len(text)))
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

// position names the place of the byte at offset.
func position(text []byte, offset int) string {
	before := text[:min(max(offset, 0), len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}
