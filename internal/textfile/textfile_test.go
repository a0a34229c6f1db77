package textfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/internal/textfile"
)

func ExampleDecode() {
	text, err := textfile.Decode([]byte("\xff\xfeh\x00\xe9\x00"))
	fmt.Println(string(text), err)
	// Output: hé <nil>
}

func TestDecode(t *testing.T) {
	long := strings.Repeat("é😀", 10_000)
	for in, want := range map[string]string{
		"": "", "a": "a", "\xef\xbb\xbf": "", "é\r\n": "é\r\n", "\xef\xbb\xbfé": "é", long: long,
		"\xff\xfe\x3d\xd8\x00\xde": "😀", "\xfe\xff\xd8\x3d\xde\x00": "😀",
	} {
		if got, err := textfile.Decode([]byte(in)); err != nil || string(got) != want {
			t.Errorf("Decode(%.20q) = %.20q, %v", in, got, err)
		}
	}
}

func TestDecodeNamesTheBadLine(t *testing.T) {
	for _, mark := range []string{"", "\xef\xbb\xbf"} {
		_, err := textfile.Decode([]byte(mark + strings.Repeat("fine\n", 5000) + "caf\xe9\nmore\n"))
		if err == nil || !strings.Contains(err.Error(), "line 5001") || !strings.Contains(err.Error(), "UTF-8") {
			t.Errorf("mark %q: got %v", mark, err)
		}
	}
}
