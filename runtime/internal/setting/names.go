package setting

import (
	"regexp"
	"slices"
	"strings"
)

// secrecy is how likely a value is to be a credential.
type secrecy uint8

const (
	unknown    secrecy = iota // masked in errors, to be safe, and left alone in results
	public                    // never masked
	credential                // masked everywhere
)

var (
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// Capitals that run into a word, as in APIKey, end before that word's own capital.
	acronymPattern = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)

	credentialWords = strings.Fields(`auth authentication authorization bearer cookie cookies credential credentials creds
		jwt key keys pass passcode pat pw pwd secrets session sig signature`)
	// These count at the end of a longer word too, as in PGPASSWORD.
	credentialEndings = strings.Fields(`accesskey apikey appkey authkey masterkey passkey passphrase passwd password privatekey
		secret secretkey token`)
	// A name that ends in one of these tells something about a thing, which may be a credential: TOKEN_FILE, USER_ID.
	attributeWords = strings.Fields(`dir directory domain email file folder home host id language level locale method mode name
		number path port provider region scope timeout type user username version workdir zone`)
	// A name that ends in one of these says whom or what the work is for.
	subjectWords = strings.Fields(`account author branch bucket environment model namespace org organization owner project repo
		repository root team tenant workspace`)
	// After one of these, "key" most often names a record or a field.
	recordKeyKinds = strings.Fields(`cache foreign idempotency issue object partition project public row sort space tenant`)
)

// secrecyOf judges the name of a variable, header, flag, cookie or query parameter by its whole words.
func secrecyOf(name string) secrecy {
	words := wordPattern.FindAllString(acronymPattern.ReplaceAllString(name, "$1 $2"), -1)
	if len(words) == 0 {
		return unknown
	}
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	singular := strings.TrimSuffix(last, "s")
	isAttribute, hasCredentialWord := slices.Contains(attributeWords, singular), slices.ContainsFunc(words, isCredentialWord)
	switch {
	case name == "PWD":
		return public
	case last == "id" && before != "key" && isCredentialWord(before): // whoever knows the id of a session or a secret has it
		return credential
	case hasCredentialWord && isAttribute, last == "key" && slices.Contains(recordKeyKinds, before):
		return unknown
	case hasCredentialWord:
		return credential
	case isAttribute || slices.Contains(subjectWords, singular):
		return public
	}
	return unknown
}

func isCredentialWord(word string) bool {
	return slices.Contains(credentialWords, word) ||
		slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

var (
	// labelPattern finds the name that a value follows, as in "?key=", "--token=", "X-Api-Key: " and "Bearer ".
	labelPattern    = regexp.MustCompile(`([\w.-]+)["']?([=: ]) *["']?$`)
	passwordPattern = regexp.MustCompile(`://[^/@]*:$`)
)

// secrecyOfPlace judges the place of a value: the setting called name, after the text before.
func secrecyOfPlace(name, before string) secrecy {
	outer, label := secrecyOf(name), labelPattern.FindStringSubmatch(before)
	if label == nil {
		return outer
	}
	switch inner := secrecyOf(label[1]); {
	case inner == credential || passwordPattern.MatchString(before):
		return credential
	case inner == unknown || label[2] != "=":
		return outer
	case outer == credential: // as after "Cookie: tenant="
		return unknown
	}
	return public
}

// A token is at least this long, and has this long a run of letters and digits.
const (
	minTokenBytes = 20
	minTokenRun   = 16
)

var runPattern = regexp.MustCompile(`[A-Za-z0-9]+`)

// looksLikeToken judges a value whose name says nothing. Words joined by punctuation, numbers and UUIDs do not pass.
func looksLikeToken(value string) bool {
	if len(value) < minTokenBytes || strings.Contains(value, " ") {
		return false
	}
	// Base64 for URLs breaks its runs with - and _, so there the length has to tell.
	if len(value) >= 2*minTokenRun && characterClasses(value) == 3 && !strings.ContainsAny(value, "/.") {
		return true
	}
	return slices.ContainsFunc(runPattern.FindAllString(value, -1), func(run string) bool {
		return len(run) >= minTokenRun && characterClasses(run) >= 2
	})
}

func characterClasses(text string) (count int) {
	for _, class := range [...][2]rune{{'a', 'z'}, {'A', 'Z'}, {'0', '9'}} {
		if strings.ContainsFunc(text, func(r rune) bool { return class[0] <= r && r <= class[1] }) {
			count++
		}
	}
	return count
}
