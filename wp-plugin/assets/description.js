/**
 * Keeps the cost and the warnings under a tool's description up to date while it is typed.
 */
( () => {
	const field = document.querySelector( '[data-advice]' );
	if ( ! field ) {
		return;
	}
	let timer;

	async function advise() {
		const description = field.value;
		const { lines } = await wp
			.apiFetch( { path: field.dataset.advice, method: 'POST', data: { description } } )
			.catch( ( error ) => ( { lines: [ error.message ] } ) );
		// Ignore an answer to an older request.
		if ( description === field.value ) {
			const paragraphs = lines.map( ( textContent ) => Object.assign( document.createElement( 'p' ), { textContent } ) );
			document.getElementById( 'selu-bridge-advice' ).replaceChildren( ...paragraphs );
		}
	}

	field.addEventListener( 'input', () => {
		clearTimeout( timer );
		timer = setTimeout( advise, 400 );
	} );
	advise();
} )();
