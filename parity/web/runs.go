package web

import "runparity/adapters/view"

func (r *request) runs() (*view.Document, error) { return nil, notFound("Not built yet", "") }
