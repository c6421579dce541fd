package host

import "github.com/dendronc/dendron/runtime/model"

// Sources returns every provider of models.
func Sources() []model.Source {
	return []model.Source{}
}
