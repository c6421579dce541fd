package lsp

import "encoding/json"

// This file has the parts of the Language Server Protocol's messages that the server reads or writes. They are not
// taken from go.lsp.dev/protocol, whose go.mod would add 200 modules to every project that pins dendronc.

// parameters holds the parameters of any message from the editor. Each method sets only a few of the fields.
type parameters struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int    `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
	Position position  `json:"position"`
	Range    textRange `json:"range"`
	NewName  string    `json:"newName"`
	Context  struct {
		IncludeDeclaration bool `json:"includeDeclaration"`
	} `json:"context"`
	ContentChanges []struct {
		Range *textRange `json:"range"` // nil for the whole document
		Text  string     `json:"text"`
	} `json:"contentChanges"`
	ChangedFiles     []location `json:"changes"`
	WorkspaceFolders []location `json:"workspaceFolders"`
}

// path returns the file that the message is about.
func (p *parameters) path() string { return pathOf(p.TextDocument.URI) }

type position struct {
	Line      uint32 `json:"line"`
	Character uint32 `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type workspaceEdit struct {
	Changes map[string][]textEdit `json:"changes"` // by URI
}

type fileDiagnostics struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range    textRange     `json:"range"`
	Severity int           `json:"severity"`
	Code     string        `json:"code"`
	Source   string        `json:"source"`
	Message  string        `json:"message"`
	Related  []relatedNote `json:"relatedInformation,omitempty"`
}

type relatedNote struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

// The protocol numbers the severities of diagnostics and of logged messages alike.
const (
	severityError   = 1
	severityWarning = 2
)

type codeAction struct {
	Title       string         `json:"title"`
	Kind        string         `json:"kind"`
	Diagnostics []diagnostic   `json:"diagnostics"`
	IsPreferred bool           `json:"isPreferred"`
	Edit        *workspaceEdit `json:"edit"`
}

type hover struct {
	Contents markup    `json:"contents"`
	Range    textRange `json:"range"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type completionItem struct {
	Label         string         `json:"label"`
	Kind          completionKind `json:"kind"`
	Detail        string         `json:"detail,omitempty"`
	Documentation string         `json:"documentation,omitempty"`
	TextEdit      textEdit       `json:"textEdit"`
}

type completionKind int

const (
	completionFunction   completionKind = 3
	completionField      completionKind = 5
	completionVariable   completionKind = 6
	completionKeyword    completionKind = 14
	completionEnumMember completionKind = 20
	completionStruct     completionKind = 22
)

type documentSymbol struct {
	Name           string           `json:"name"`
	Kind           symbolKind       `json:"kind"`
	Range          textRange        `json:"range"`
	SelectionRange textRange        `json:"selectionRange"`
	Children       []documentSymbol `json:"children,omitempty"`
}

type symbolKind int

const (
	symbolNamespace  symbolKind = 3
	symbolClass      symbolKind = 5
	symbolMethod     symbolKind = 6
	symbolField      symbolKind = 8
	symbolEnum       symbolKind = 10
	symbolInterface  symbolKind = 11
	symbolFunction   symbolKind = 12
	symbolVariable   symbolKind = 13
	symbolString     symbolKind = 15
	symbolObject     symbolKind = 19
	symbolKey        symbolKind = 20
	symbolEnumMember symbolKind = 22
	symbolStruct     symbolKind = 23
	symbolEvent      symbolKind = 24
)

// initializeResult tells the editor what the server can do. A "change" of 2 asks for edits in place of whole texts.
var initializeResult = json.RawMessage(`{
	"serverInfo": {"name": "dendronc"},
	"capabilities": {
		"textDocumentSync": {"openClose": true, "change": 2, "save": true},
		"completionProvider": {"triggerCharacters": [".", "#", "@", "\"", "("]},
		"hoverProvider": true,
		"definitionProvider": true,
		"referencesProvider": true,
		"documentSymbolProvider": true,
		"codeActionProvider": true,
		"documentFormattingProvider": true,
		"renameProvider": {"prepareProvider": true}
	}
}`)
