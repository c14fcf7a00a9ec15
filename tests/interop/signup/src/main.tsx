import { createRoot } from 'react-dom/client';

import { Signup } from './Signup.tsx';
import './style.css';

createRoot(document.getElementById('root')!).render(<Signup />);
