package table

import (
	"fmt"
	"os"
	"strings"
)

// Resolve joins the setting's parts, reading the environment. It fails if a variable is not set.
func (s Setting) Resolve() (string, error) {
	var text strings.Builder
	for _, part := range s {
		if part.Env == "" {
			text.WriteString(part.Text)
		} else if value, set := os.LookupEnv(part.Env); set {
			text.WriteString(value)
		} else {
			return "", fmt.Errorf("the environment variable %s is not set", part.Env)
		}
	}
	return text.String(), nil
}
