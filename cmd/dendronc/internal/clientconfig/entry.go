package clientconfig

import (
	"os/exec"
	"path/filepath"
)

// gateway is the entry of dendron serve.
type gateway struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// Entry returns, as a value to print as JSON, what the client's file needs in order to start the gateway on a folder.
// It holds no secret.
func (c *Config) Entry(folder string, variables []Variable) any {
	entry := gateway{Command: "dendron", Args: []string{"serve", folder}, Env: map[string]string{}}
	// A desktop client may not have the shell's PATH. A project's file is shared, so there the name alone is better.
	if program, err := exec.LookPath("dendron"); err == nil && !c.inProject {
		entry.Command = program
	}
	if c.key == "servers" {
		entry.Type = "stdio"
	}
	for _, v := range variables {
		entry.Env[v.Name] = v.Written
	}
	return map[string]any{c.key: map[string]gateway{filepath.Base(folder): entry}}
}
