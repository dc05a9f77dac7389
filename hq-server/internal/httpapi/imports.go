package httpapi

func (s *Server) routeImports() {}
