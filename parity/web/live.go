package web

import "runparity/adapters/view"

func (r *request) live() (*view.Document, error) { return nil, notFound("Not built yet", "") }
