package table

// Inputs numbers the required parameters of a program's tools, so that matching them compares no strings.
type Inputs struct {
	Numbers  map[string][]int32 // by name or alias
	Required [][]int32          // by tool
}

// Inputs returns the program's required parameters. They are numbered on first use.
func (p *Program) Inputs() *Inputs {
	p.inputsOnce.Do(func() {
		p.inputs = Inputs{map[string][]int32{}, make([][]int32, len(p.Tools))}
		numbers := map[[2]string]int32{}
		for id := range p.Tools {
			for _, f := range p.Tools[id].Fields() {
				if !f.Required() {
					continue
				}
				names := [2]string{f.Name, f.Alias}
				number, known := numbers[names]
				if !known {
					number = int32(len(numbers))
					numbers[names] = number
					p.inputs.Numbers[f.Name] = append(p.inputs.Numbers[f.Name], number)
				}
				if !known && f.Alias != "" {
					p.inputs.Numbers[f.Alias] = append(p.inputs.Numbers[f.Alias], number)
				}
				p.inputs.Required[id] = append(p.inputs.Required[id], number)
			}
		}
	})
	return &p.inputs
}
