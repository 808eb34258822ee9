package web

import "runparity/adapters/view"

func (r *request) logs() (*view.Document, error) { return nil, notFound("Not built yet", "") }
