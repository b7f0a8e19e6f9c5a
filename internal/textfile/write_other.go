//go:build !linux

package textfile

import "os"

func replace(path string, data []byte, mode os.FileMode) error {
	return replaceByName(path, data, mode)
}
